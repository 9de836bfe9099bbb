package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"regroup/app/api"
)

func manpageCommand() *cobra.Command {
	return &cobra.Command{
		Use: "manpage", Short: "Print the manual as roff", Hidden: true, Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Print(manpage(cmd.Root())) },
	}
}

const manHead = `.TH REGROUP 1 "" "regroup %s"
.nh
.ad l
.SH NAME
regroup \- %s
.SH SYNOPSIS
.B regroup
[\fB\-\-host\fR \fINAME\fR] \fICOMMAND\fR [\fIARGUMENTS\fR]
.SH DESCRIPTION
Regroup keeps Claude Code, Codex and OpenCode agents in roles, written \fIteam\fR/\fIrole\fR, in a tmux server of its own.
After a reboot it brings each back in the session that it had.
.PP
With \fB\-\-host\fR, the command runs on that machine, through your own \fBssh\fR(1) and its config.
`

const manTail = `.SH EXIT STATUS
0: done. 1: not all of it was done. 2: wrong usage.
.SH ENVIRONMENT
.TP
.B REGROUP_HOME
Holds all data and settings, in place of the folders below.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I ~/.local/share/regroup
The database, the vault and the log.
.TP
.I ~/.config/regroup
The settings. On macOS both folders are \fI~/Library/Application Support/regroup\fR.
.SH SEE ALSO
.BR tmux (1)
`

// manpage is one page for all commands, from the same texts as --help.
func manpage(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, manHead, api.Version, root.Short)
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, ".SH %s\n", strings.ToUpper(strings.TrimSuffix(group.Title, ":")))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				describeInRoff(&page, cmd)
			}
		}
	}
	return page.String() + manTail
}

func describeInRoff(page *strings.Builder, cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	// \& keeps a line that begins with a dot from being a request.
	text := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n\n", "\n.IP\n\\&", "\n", "\n\\&").Replace
	if !cmd.HasSubCommands() {
		fmt.Fprintf(page, ".TP\n\\fB%s\\fR\n\\&%s\n", text(cmd.UseLine()), text(cmp.Or(cmd.Long, cmd.Short+".")))
		for _, lines := range []string{cmd.LocalFlags().FlagUsagesWrapped(70), cmd.Example} {
			if lines != "" {
				fmt.Fprintf(page, ".IP\n.nf\n\\&%s\n.fi\n", text(strings.TrimRight(lines, "\n")))
			}
		}
	}
	for _, sub := range cmd.Commands() {
		describeInRoff(page, sub)
	}
}
