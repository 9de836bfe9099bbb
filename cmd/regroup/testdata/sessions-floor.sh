#!/bin/sh
# What `regroup sessions --limit 10` is measured against: the ten newest Claude
# Code sessions, each with its title, folder and branch, by ls and jq alone.
ls -t "$HOME"/.claude/projects/*/*.jsonl | head -n 10 | while IFS= read -r path; do
	id=${path##*/}
	jq -rn --arg id "${id%.jsonl}" '
		reduce inputs as $r ({};
			.dir //= $r.cwd | .branch = ($r.gitBranch // .branch) | .title = ($r.customTitle // $r.aiTitle // .title)
			| .prompt //= (if $r.type == "user" then $r.message.content else null end))
		| "\(.title // .prompt)\t\(.branch)\tcd \(.dir | @sh) && claude --resume \($id)"' "$path"
done
