package bridge

func workOps() []op { return nil }
