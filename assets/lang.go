package assets

import "embed"

// Lang holds the translations: lang/LANG.json, and further parts as lang/PART.LANG.json.
//
//go:embed lang/*.json
var Lang embed.FS

// Sentences holds the translations of what the core says, by its English format and then by language.
//
//go:embed lang/core/*.json
var Sentences embed.FS
