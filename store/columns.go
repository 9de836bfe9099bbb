package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// Time is a moment in Unix milliseconds. Zero means never.
type Time int64

// Now returns the present moment.
func Now() Time { return At(time.Now()) }

// At converts a time. The zero time stays zero.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// Time converts it back.
func (t Time) Time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t))
}

// Strings is a list in one column, as JSON. An empty one is the empty text.
type Strings []string

// GormDataType names the column's type for GORM.
func (Strings) GormDataType() string { return "text" }

// Value implements driver.Valuer.
func (s Strings) Value() (driver.Value, error) {
	if len(s) == 0 {
		return "", nil
	}
	text, err := json.Marshal([]string(s))
	return string(text), err
}

// Scan implements sql.Scanner.
func (s *Strings) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a list column holds %T", column)
	}
	if *s = nil; text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), (*[]string)(s))
}
