// Package tamper makes, for tests, the small changes to stored bytes that a seal must not survive.
package tamper

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
)

// Changes yields a name and the result for a change of each byte, for each truncation at either end, for each byte
// that is left out or doubled, and for each splice with other, which is sound data of the same kind. None equals data.
func Changes(data, other []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for i := range data {
			flipped := bytes.Clone(data)
			flipped[i] ^= 1 << (i % 8)
			shared := min(i, len(other))
			for name, changed := range map[string][]byte{
				"changed":           flipped,
				"cut":               data[:i:i],
				"beheaded":          data[i+1:],
				"left out":          slices.Concat(data[:i], data[i+1:]),
				"doubled":           slices.Concat(data[:i+1], data[i:]),
				"ending as another": slices.Concat(data[:i], other[shared:]),
				"begun as another":  slices.Concat(other[:shared], data[i:]),
			} {
				if !bytes.Equal(changed, data) && !bytes.Equal(changed, other) && !yield(fmt.Sprintf("%s at %d", name, i), changed) {
					return
				}
			}
		}
	}
}
