package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"regroup/app/api"
	"regroup/app/host"
	"regroup/store"
)

func databasePath(paths host.Paths) string { return paths.In("regroup.db") }

func accountPath(paths host.Paths) string { return paths.In("recovered.txt") }

// Recover replaces a damaged database with its backup, and leaves an account of what is missing.
func Recover(ctx context.Context, paths host.Paths) error {
	r, err := store.Recover(databasePath(paths), paths.In("damaged-"+time.Now().Format("20060102-150405.000")))
	if err != nil {
		return api.Errorf(api.CodeUnknown, "the database is damaged, and could not be recovered: %v", err).Then("free some disk space, and check that %s can be written", paths.Data)
	}
	if r.Aside == "" {
		return nil
	}
	missing := "There was no usable backup, so all teams, tasks, messages and handoffs are missing."
	if !r.From.IsZero() {
		missing = "It was replaced by the backup of " + r.From.Format(time.DateTime) +
			". Roles, session changes, tasks, messages and handoffs since then are missing, and messages that were waiting are held."
	}
	account := fmt.Sprintf("Regroup's database was damaged, and is kept in %s. %s Conversations are untouched: `regroup sessions` lists them, and `regroup adopt` seats one.", r.Aside, missing)
	if err := host.WriteFile(accountPath(paths), []byte(account+"\n")); err != nil {
		return err
	}
	db, err := store.Open(databasePath(paths), Patience)
	if err != nil {
		return err
	}
	// One notice is enough, and it needs a team to belong to.
	teams, err := db.Teams()
	if len(teams) > 0 {
		err = db.AddNotice(ctx, store.Notice{TeamID: teams[0].ID, Kind: string(api.NoticeMessage), Role: "regroup", At: store.Now(), Text: account})
	}
	return errors.Join(err, db.Close())
}

// Recovered returns the account of the last recovery, until the user deletes it. It returns nil if there is none.
func Recovered(paths host.Paths) *api.Error {
	account, err := os.ReadFile(accountPath(paths))
	if err != nil {
		return nil
	}
	return api.Errorf(api.CodeUnknown, "%s", strings.TrimSuffix(string(account), ".\n")).Then("when you have checked your teams, delete %s", accountPath(paths))
}
