package elementary

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

var functions = map[string][2]func(float64) float64{
	"Exp": {Exp, math.Exp}, "Expm1": {Expm1, math.Expm1}, "Log": {Log, math.Log}, "Log1p": {Log1p, math.Log1p},
	"Log10": {Log10, math.Log10}, "Cbrt": {Cbrt, math.Cbrt}, "Sinh": {Sinh, math.Sinh}, "Cosh": {Cosh, math.Cosh},
	"Tanh": {Tanh, math.Tanh}, "Sin": {Sin, math.Sin}, "Cos": {Cos, math.Cos}, "Tan": {Tan, math.Tan},
	"Asin": {Asin, math.Asin}, "Acos": {Acos, math.Acos}, "Atan": {Atan, math.Atan},
}

var extremes = []float64{0, 1, 0.5, 2, 3, 1e-300, 1e300, math.MaxFloat64, math.Inf(1), math.NaN()}

// near allows for the error of Go's functions, which are the less precise.
func near(got, want float64) bool {
	if math.IsNaN(want) {
		return math.IsNaN(got)
	}
	return math.Signbit(got) == math.Signbit(want) && (got == want || math.Abs(got-want) < 1e-10*math.Abs(want))
}

func arguments(count int) (all []float64) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, x := range extremes {
		all = append(all, x, -x)
	}
	for range count {
		all = append(all, random.NormFloat64(), math.Ldexp(random.NormFloat64(), random.IntN(2000)-1000), 100*random.NormFloat64())
	}
	return all
}

func TestFunctionsAreNearGos(t *testing.T) {
	for name, pair := range functions {
		for _, x := range arguments(2000) {
			if got, want := pair[0](x), pair[1](x); !near(got, want) {
				t.Errorf("%s(%g) = %g, want %g", name, x, got, want)
			}
		}
	}
}

func TestFunctionsOfTwoNumbersAreNearGos(t *testing.T) {
	for name, pair := range map[string][2]func(x, y float64) float64{
		"Pow": {Pow, math.Pow}, "Hypot": {Hypot, math.Hypot}, "Atan2": {Atan2, math.Atan2},
	} {
		for _, x := range arguments(30) {
			for _, y := range arguments(30) {
				want := pair[1](x, y)
				switch {
				case name == "Pow" && math.Abs(x) == 1 && !ordinary(y) && y != 0:
					want = math.NaN() // as on the JVM
				case name == "Atan2":
					want = math.Copysign(want, x) // Go loses the sign if the slope underflows
				}
				if got := pair[0](x, y); !near(got, want) {
					t.Errorf("%s(%g, %g) = %g, want %g", name, x, y, got, want)
				}
			}
		}
	}
}

func TestWholePowersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 500 {
		x, n := 0.5+random.Float64(), 1+random.IntN(400)
		exact := big.NewFloat(1).SetPrec(1000)
		for range n {
			exact.Mul(exact, big.NewFloat(x))
		}
		if want, _ := exact.Float64(); Pow(x, float64(n)) != want {
			t.Errorf("Pow(%v, %d) = %v, want %v", x, n, Pow(x, float64(n)), want)
		}
	}
}

func TestExactResultsAreExact(t *testing.T) {
	for n := 1.0; n <= 22; n++ {
		if power := math.Pow10(int(n)); Log10(power) != n || Pow(10, -n) != 1/power || Cbrt(n*n*n) != n || Pow(n*n, 0.5) != n {
			t.Errorf("a result for %v is not exact", n)
		}
	}
}
