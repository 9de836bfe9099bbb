package assets

const handoffInstructions = ""
