package store

import (
	"context"
	"strings"
	"time"
	"unicode"
)

// The newest messages stay out of the word index: a common word is found among them at once.
const (
	unindexed  = 1000
	indexBatch = 100
)

// Messages returns a page of a log, oldest first.
func (s *Store) Messages(f MessageFilter) ([]Message, error) {
	match := trigrams(f.Words)
	if match == "" {
		return s.page(f, "")
	}
	indexed, _, err := s.indexedUpTo()
	if err != nil {
		return nil, err
	}
	recent := f
	recent.After = max(f.After, indexed)
	newer, err := s.page(recent, "")
	if err != nil || f.After >= indexed || f.Limit > 0 && len(newer) == f.Limit {
		return newer, err
	}
	if f.Before == 0 || f.Before > indexed {
		f.Before = indexed + 1
	}
	f.Limit = max(0, f.Limit-len(newer))
	older, err := s.page(f, match)
	return append(older, newer...), err
}

// indexedUpTo returns the last message in the word index, and the last of all.
func (s *Store) indexedUpTo() (indexed, last int64, err error) {
	err = s.db.Raw("SELECT ifnull((SELECT max(id) FROM message_words_docsize), 0), ifnull((SELECT max(id) FROM messages), 0)").Row().Scan(&indexed, &last)
	return indexed, last, err
}

// IndexMessages adds the batches that are due to the word index, and reports whether there was one.
// Each commit wakes every reader, so it takes as many as fit in a short hold of the lock.
func (s *Store) IndexMessages(ctx context.Context) (bool, error) {
	const hold = 50 * time.Millisecond
	if due, err := s.batchDue(); !due || err != nil {
		return false, err
	}
	return true, s.Write(ctx, func(tx *Store) error {
		for began := time.Now(); time.Since(began) < hold; {
			if due, err := tx.batchDue(); !due || err != nil {
				return err
			}
			if err := tx.db.Exec(`INSERT INTO message_words (rowid, text) SELECT id, text FROM messages
WHERE id > ifnull((SELECT max(id) FROM message_words_docsize), 0) ORDER BY id LIMIT ?`, indexBatch).Error; err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) batchDue() (bool, error) {
	indexed, last, err := s.indexedUpTo()
	return last-indexed >= unindexed+indexBatch, err
}

// trigrams asks the index for every run of three characters. Words shorter than that give it nothing to go by.
func trigrams(words []string) string {
	var terms []string
	for _, word := range words {
		for runes := []rune(word); len(runes) >= 3; runes = runes[1:] {
			terms = append(terms, `"`+strings.ReplaceAll(string(runes[:3]), `"`, `""`)+`"`)
		}
	}
	return strings.Join(terms, " ")
}

// anyCaseGlob matches a word anywhere. LIKE would fold only ASCII letters.
func anyCaseGlob(word string) string {
	var glob strings.Builder
	for _, r := range word {
		forms := string(r)
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			forms += string(other)
		}
		if forms != string(r) || strings.ContainsRune("*?[", r) {
			forms = "[" + forms + "]"
		}
		glob.WriteString(forms)
	}
	return "*" + glob.String() + "*"
}
