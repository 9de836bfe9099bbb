#!/bin/sh
# What `regroup sessions --limit 10` is measured against: the ten newest sessions
# of Claude Code and Codex, each with its title, folder and branch, by ls and jq alone.
ls -t "$HOME"/.claude/projects/*/*.jsonl "$HOME"/.codex/sessions/*/*/*/*.jsonl | head -n 10 | while IFS= read -r path; do
	id=${path##*/}
	jq -rn --arg id "${id%.jsonl}" '
		reduce inputs as $r ({};
			.dir //= ($r.cwd // $r.payload.cwd) | .codex //= $r.payload.id
			| .branch = ($r.gitBranch // $r.payload.git.branch // .branch) | .title = ($r.customTitle // $r.aiTitle // .title)
			| .prompt //= ($r.message.content // $r.payload.message))
		| "\(.title // .prompt)\t\(.branch)\tcd \(.dir | @sh) && \(if .codex then "codex resume " + .codex else "claude --resume " + $id end)"' "$path"
done
