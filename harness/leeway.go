package harness

// Leeway is how much an agent may do without asking, on a scale that all harnesses share.
type Leeway int

// The steps of the scale, from the narrowest. What is not known counts as Reads.
const (
	// Reads changes nothing unasked.
	Reads Leeway = iota
	// Edits changes the files of its folder, and asks about commands.
	Edits
	// Confined also runs commands, under a sandbox or an automatic review.
	Confined
	// Free does anything.
	Free
)

// Permissions lets a role change its harness or its arguments, and gain no rights that it was not given.
type Permissions interface {
	// Leeway says how much a seat's agent may do unasked. It also names the seat's rules,
	// such as a forbidden tool, that the scale cannot express.
	Leeway(s Setup) (leeway Leeway, rules []string, err error)
	// Within returns the arguments that keep an agent to that leeway or less. Free needs none.
	Within(leeway Leeway) []string
	// ModeGiven returns what arguments say about permissions, to be compared with what others say.
	ModeGiven(args []string) []string
	// Narrower reports whether one Choices.Mode allows less than another.
	Narrower(mode, than string) bool
}
