package numeral

import "testing"

func TestWholeAndRounds(t *testing.T) {
	for text, want := range map[string]struct {
		value         int64
		whole, rounds bool
	}{
		"3":                      {3, true, false},
		"-0.3e1":                 {-3, true, false},
		"0e999999999":            {0, true, false},
		"9007199254740993.0":     {9007199254740993, true, true},
		"9007199254740994":       {9007199254740994, true, false},
		"0.1":                    {0, false, false},
		"6.02e23":                {0, false, false},
		"9223372036854775809":    {0, false, true},
		"3.00000000000000000001": {0, false, true},
		"1e-999999":              {0, false, true},
		"1e999999":               {0, false, true},
	} {
		if value, whole := Whole(text); value != want.value || whole != want.whole || Rounds(text) != want.rounds {
			t.Errorf("%s: got %d, %t, %t", text, value, whole, Rounds(text))
		}
	}
}
