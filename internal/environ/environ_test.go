package environ

import (
	"slices"
	"testing"
)

func TestWindowsNamesIgnoreCase(t *testing.T) {
	env := Windows([]string{"Path=old", `=C:=C:\dir`, "PATH=new", "A=x=y"})
	if got, want := env.With("a", "z").Without("path").Entries(), []string{`=C:=C:\dir`, "a=z"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if env.Get("path") != "new" || env.Get("a") != "x=y" || env.Get("=C:") != `C:\dir` || len(env.Entries()) != 3 {
		t.Errorf("the original is now %q", env.Entries())
	}
}

func TestEmptyIsNotUnset(t *testing.T) {
	env := New([]string{"EMPTY=", "EMPTYISH=1"})
	_, empty := env.Lookup("EMPTY")
	_, prefix := env.Lookup("EMPT")
	if !empty || prefix || (Env{}).Entries() == nil {
		t.Errorf("empty %v, prefix %v", empty, prefix)
	}
}
