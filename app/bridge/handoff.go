package bridge

func handoffOps() []op { return nil }
