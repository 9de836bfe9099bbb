// Command wsl stands in for wsl.exe under Wine, whose pipes no Linux program can
// use. It hands its arguments and stdio to the test, which plays the distribution.
package main

import (
	"encoding/json"
	"io"
	"log"
	"net"
	"os"
)

func main() {
	conn, err := net.Dial("tcp", os.Getenv("WSL_STANDIN"))
	if err != nil {
		log.Fatal(err)
	}
	args, _ := json.Marshal(os.Args[1:])
	go func() {
		_, _ = conn.Write(append(args, '\n'))
		_, _ = io.Copy(conn, os.Stdin)
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	for answers := json.NewDecoder(conn); ; {
		var answer struct {
			Stdout, Stderr []byte
			Exit           *int
		}
		if err := answers.Decode(&answer); err != nil {
			log.Fatal(err)
		}
		_, _ = os.Stdout.Write(answer.Stdout)
		_, _ = os.Stderr.Write(answer.Stderr)
		if answer.Exit != nil {
			os.Exit(*answer.Exit)
		}
	}
}
