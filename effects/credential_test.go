package effects_test

import (
	"testing"

	"github.com/effc/effc/effects"
)

func TestPartsOfACredential(t *testing.T) {
	for _, test := range [][3]string{
		{"Basic YWRhOmh1bnRlcjI=", "ada hunter2 YWRhOmh1bnRlcjI=", "ada [secret] [secret]"},
		{"basic c2tfbGl2ZV8xMjM0NTp4", "x sk_live_12345", "x [secret]"},
		{"Bearer t0ken", "Bearer of t0ken", "Bearer of [secret]"},
		{"postgres://ada:p%40ss1@db/shop", "ada p@ss1 shop", "ada [secret] shop"},
		{"postgres://postgres:postgres@db", "postgres", "postgres"},
	} {
		var secrets effects.Scrubber
		secrets.AddCredential(test[0])
		if got := secrets.Text(test[1]); got != test[2] {
			t.Errorf("%s: got %q, want %q", test[0], got, test[2])
		}
	}
}
