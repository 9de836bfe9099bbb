package bridge

func sessionsOps() []op { return nil }
