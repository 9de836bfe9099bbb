package store

import (
	"reflect"
	"slices"
	"sync"
	"testing"

	"gorm.io/gorm/schema"
)

// A field that a model gains would otherwise be neither read nor saved with a seat.
func TestColumnsAreThoseOfTheModels(t *testing.T) {
	for _, row := range []interface{ columns() []column }{&Team{}, &Role{}, &Session{}, &Launch{}} {
		model, err := schema.Parse(row, &sync.Map{}, schema.NamingStrategy{})
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, c := range row.columns() {
			names = append(names, c.name)
			if f := model.FieldsByDBName[c.name]; f == nil || f.ReflectValueOf(t.Context(), reflect.ValueOf(row)).Addr().Interface() != c.field {
				t.Errorf("%s.%s is given another field", model.Table, c.name)
			}
		}
		if !slices.Equal(names, model.DBNames) {
			t.Errorf("%s has the columns %q, want %q", model.Table, names, model.DBNames)
		}
	}
}
