package contract

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/effc/effc/effects"
)

// SignatureParser reads `effect` declarations, with the data types that they mention.
type SignatureParser func(name string, source []byte) ([]effects.Signature, error)

var resultKeys = vocabulary{what: "result key", known: []string{"type", "declare", "not_after"}}

// writtenResult is the type under `result`, in the script's language.
type writtenResult struct {
	place         node
	name, declare string
}

func (c *Contract) readArtifacts(list node) error {
	hashes := []string{}
	err := list.eachElement(func(element node) error {
		digits := strings.TrimPrefix(element.Value, "sha256:")
		if hash, err := hex.DecodeString(digits); err != nil || len(hash) != sha256.Size {
			return element.expected("an artifact's hash of 64 hexadecimal digits").hint("`effc build --hash` prints it")
		}
		hashes = append(hashes, "sha256:"+strings.ToLower(digits))
		return nil
	})
	c.artifacts = [][]string{hashes}
	return err
}

func (c *Contract) readResult(section, value node) error {
	c.result = new(writtenResult)
	err := value.eachMember(func(key, value node) (err error) {
		switch key.Value {
		case "not_after":
			c.resultNotAfter, err = value.labels(&c.resultLimits)
			return err
		case "type":
			c.result.place = value
			return value.Decode(&c.result.name)
		case "declare":
			return value.Decode(&c.result.declare)
		}
		return resultKeys.refuse(key)
	})
	if err == nil && c.result.place.Node == nil {
		if len(c.resultNotAfter) > 0 && c.result.declare == "" {
			c.result = nil
			return nil
		}
		return section.errorf("the result needs a type").hint("write result: {type: List<String>}")
	}
	return err
}

// types reads the type as the result of an operation, which has just the types that can cross to a host.
func (r *writtenResult) types(parse SignatureParser) ([]effects.ResultType, error) {
	if r == nil {
		return nil, nil
	}
	signatures, err := parse("result", fmt.Appendf(nil, "%s\neffect run { fun result(): %s }", r.declare, r.name))
	if err != nil {
		return nil, r.place.errorf("the result's type is wrong:\n%v", err).hint("its classes go under `declare`")
	}
	if len(signatures) != 1 || len(signatures[0].Operations) != 1 {
		return nil, r.place.errorf("expected one type, and only classes under `declare`")
	}
	return []effects.ResultType{{Type: signatures[0].Operations[0].Result, Types: signatures[0].Types}}, nil
}
