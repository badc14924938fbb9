package rdftest

import "testing"

func TestIsomorphic(t *testing.T) {
	const triangles = "_:a :p _:b . _:b :p _:c . _:c :p _:a . _:d :p _:e . _:e :p _:f . _:f :p _:d ."
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{":s :p 1, 1 .", ":s :p 1 .", true},
		{":s :p 1 .", ":s :p 01 .", false},
		{":s :p 1 .", ":g { :s :p 1 }", false},
		{"_:g { _:g :p _:x }", "_:x { _:x :p _:g }", true},
		{"_:g { _:g :p _:x }", "_:g { _:x :p _:g }", false},
		{triangles, "_:a :p _:c . _:c :p _:e . _:e :p _:a . _:f :p _:d . _:d :p _:b . _:b :p _:f .", true},
		{triangles, "_:a :p _:b . _:b :p _:c . _:c :p _:d . _:d :p _:e . _:e :p _:f . _:f :p _:a .", false},
	} {
		if diff := Diff(Quads(t, c.a), Quads(t, c.b)); (diff == "") != c.same {
			t.Errorf("%s against %s: %q", c.a, c.b, diff)
		}
	}
}
