package claude

// ValuesTaken counts the words that a flag takes as its values.
func ValuesTaken(args ...string) int { return len(parseArgs(args)[0].values) }
