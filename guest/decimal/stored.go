package decimal

import (
	"strconv"
	"strings"

	"github.com/effc/effc/guest"
)

// StoredText is the text of an Integer or a Decimal in an actor's state: the digits, and for a Decimal its exponent.
func StoredText(number guest.Value) guest.Value {
	if a, ok := number.Ref.(*Decimal); ok {
		return guest.Ref(guest.NewString(Text(&a.unscaled, 10).UTF8() + "e" + strconv.FormatInt(-a.scale, 10)))
	}
	return guest.Ref(Text(number.Ref.(*Integer), 10))
}

// FromStoredText undoes StoredText, or gives null.
func FromStoredText(text guest.Value) guest.Value {
	whole := text.Ref.(*guest.String).UTF8()
	guest.Pay(int64(len(whole)))
	digits, exponent, scaled := strings.Cut(whole, "e")
	unscaled := Parse(guest.NewString(digits), 10)
	power, err := strconv.ParseInt(exponent, 10, 64)
	switch {
	case unscaled == nil || scaled && err != nil:
		return guest.Null()
	case scaled:
		return guest.Ref(New(unscaled, -power))
	}
	return guest.Ref(unscaled)
}
