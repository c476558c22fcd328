package effc

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestReceiptsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// An actor that has never been committed has all its items in the change.
		a, c := new(activation), new(change)
		add := func(key string) {
			if err := a.addReceipt(t.Context(), c, storedCall{Key: key}, new(Result), nil); err != nil {
				t.Fatal(err)
			}
		}
		kept := func() (keys string) {
			for _, key := range "abcdef" {
				if len(c.items[receiptItem+string(key)]) > 0 {
					keys += string(key)
				}
			}
			return keys
		}
		add("a")
		size := c.ItemBytes
		add("b")
		add("c")
		time.Sleep(receiptLife - time.Minute)
		add("d")
		history := kept()
		time.Sleep(2 * time.Minute)
		add("e")
		history += " " + kept()
		add("f")
		if history = fmt.Sprint(history, " ", kept(), " ", c.ItemBytes == 3*size); history != "abcd cde def true" {
			t.Error(history)
		}
	})
}
