package app

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"regroup/app/api"
)

// ReadText reads what a person saved, with or without a byte order mark and CRLF.
// It refuses more than limit bytes of text without reading on. name is for that error.
func ReadText(r io.Reader, name string, limit int) (string, error) {
	// CRLF may double a text that is within the limit.
	raw, err := io.ReadAll(io.LimitReader(transform.NewReader(r, textunicode.BOMOverride(transform.Nop)), 2*int64(limit)+1))
	text := bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	if err == nil && len(text) > limit {
		err = api.Errorf(api.CodeInvalid, "%s is over the limit of %d KiB", name, limit>>10).Then("shorten it")
	}
	return string(text), err
}

// ReadTOML decodes a file into a struct, and returns its text. An error names the line.
func ReadTOML[T any](path string, into *T) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := ReadText(f, path, 1<<20)
	if err != nil {
		return "", err
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into)
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := strict.Errors[0]
		line, _ := first.Position()
		key := first.Key()[len(first.Key())-1]
		return text, api.Errorf(api.CodeInvalid, "%s:%d: unknown key %q", path, line, key).Then("%s", Unknown("key", key, tomlKeys(reflect.TypeFor[T]())).Next)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return text, api.Errorf(api.CodeInvalid, "%s:%d: %s", path, line, tomlFault(bad, text)).Then("correct that line")
	}
	if err != nil {
		return text, api.Errorf(api.CodeInvalid, "%s: %v", path, err)
	}
	return text, nil
}

// tomlKeys lists the keys of a struct, and of the lists of structs in it.
func tomlKeys(t reflect.Type) []string {
	var keys []string
	for field := range t.Fields() {
		keys = append(keys, field.Tag.Get("toml"))
		if field.Type.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct {
			keys = append(keys, tomlKeys(field.Type.Elem())...)
		}
	}
	return keys
}

// tomlFault leaves out the library's words about Go's types, and names a character where that names its first byte.
func tomlFault(err *toml.DecodeError, text string) string {
	line, column := err.Position()
	if lines := strings.Split(text, "\n"); line <= len(lines) && column <= len(lines[line-1]) {
		if r, size := utf8.DecodeRuneInString(lines[line-1][max(column-1, 0):]); size > 1 {
			return fmt.Sprintf("%#U is not allowed here: TOML takes only plain quotes and spaces", r)
		}
	}
	fault := strings.TrimPrefix(err.Error(), "toml: ")
	if given, _, ok := strings.Cut(strings.TrimPrefix(fault, "cannot decode TOML "), " into "); ok {
		return "a value of the wrong kind (" + given + ")"
	}
	return fault
}

// Printable replaces the characters that could move a terminal's cursor or
// reorder its text. Line breaks and tabs stay.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if Unprintable(r) {
			return '\uFFFD'
		}
		return r
	}, text)
}

// Unprintable reports whether Printable replaces a character.
func Unprintable(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r))
}
