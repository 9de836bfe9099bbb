package assets

const workInstructions = ""
