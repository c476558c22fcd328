package guest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortingByKeysIsStableForEveryKindOfKey(t *testing.T) {
	doubles := []float64{math.NaN(), -math.NaN(), math.Inf(-1), math.Inf(1), math.Copysign(0, -1), 0, -1.5, 1.5, 5e-324}
	word := func(random *rand.Rand) string {
		text := []string{"", "a", "a\x00", "12345678", "é", "😀", "\uFFFD"}
		return text[random.IntN(len(text))] + text[random.IntN(len(text))]
	}
	makers := []func(*rand.Rand) Value{
		func(random *rand.Rand) Value { return Int(int64(random.Uint64()) >> random.IntN(64)) },
		func(random *rand.Rand) Value { return Double(doubles[random.IntN(len(doubles))]) },
		func(random *rand.Rand) Value { return Bool(random.IntN(2) == 0) },
		func(random *rand.Rand) Value { return Ref(NewString("shared " + word(random))) },
		func(random *rand.Rand) Value { return []Value{Null(), Ref(NewString(word(random)))}[random.IntN(2)] },
		func(random *rand.Rand) Value { return []Value{Null(), Int(random.Int64N(9))}[random.IntN(2)] },
	}
	forSeeds(t, func(t *testing.T, random *rand.Rand) {
		for _, maker := range makers {
			keys, descending := make([]Value, random.IntN(2*radixSort)), random.IntN(2) == 0
			for i := range keys {
				keys[i] = maker(random)
			}
			positions := IntUntil(0, int64(len(keys)))
			want := valuesIn(positions)
			slices.SortStableFunc(want, func(a, b Value) int {
				if descending {
					a, b = b, a
				}
				return int(CompareNullable(keys[a.Bits], keys[b.Bits]))
			})
			expectElements(t, ListSortedByKeys(positions, listOfValues(keys...), descending), want)
		}
	})
}
