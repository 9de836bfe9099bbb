package mcp

func handoffTools() []tool { return nil }
