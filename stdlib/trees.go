package stdlib

import (
	_ "embed" // for trees
	"encoding/base64"
	"hash/fnv"
	"strings"

	"github.com/effc/effc/grammar/packed"
)

//go:generate go test -run Trees -update

// trees holds each declaration as the parser reads it, since parsing the library would be half of a short check.
// A line is a key, a space and a packed tree, in base64, and the lines are sorted.
//
//go:embed trees.txt
var trees string

// treeKey changes with the text, so a declaration that has been edited since trees was written is simply parsed.
func treeKey(text []byte) string {
	hash := fnv.New64a()
	hash.Write(packed.Layout())
	hash.Write(text)
	return base64.RawStdEncoding.EncodeToString(hash.Sum(nil)) + " "
}

// packedTree bisects the lines, so that most of them are never read from the executable.
func packedTree(text []byte) (tree []byte, found bool) {
	key := treeKey(text)
	for rest := trees; rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		line, after, _ := strings.Cut(rest[start:], "\n")
		if encoded, found := strings.CutPrefix(line, key); found {
			tree, err := base64.RawStdEncoding.DecodeString(encoded)
			return tree, err == nil
		}
		if rest = rest[:start]; line < key {
			rest = after
		}
	}
	return nil, false
}
