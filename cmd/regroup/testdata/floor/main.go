// Floor starts, opens a SQLite file and commits one row: the least that a command which stores something can cost.
package main

import (
	"log"
	"os"

	"github.com/glebarez/sqlite"
	"gorm.io/gorm"
)

func main() {
	db, err := gorm.Open(sqlite.Open("file:" + os.Args[1] + "?_pragma=synchronous(FULL)"))
	if err == nil {
		err = db.Exec("INSERT INTO entries VALUES (?)", "one row").Error
	}
	if err != nil {
		log.Fatal(err)
	}
}
