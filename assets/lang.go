package assets

import "embed"

// Lang holds the translations: lang/LANG.json, and further parts as lang/PART.LANG.json.
//
//go:embed lang/*.json
var Lang embed.FS
