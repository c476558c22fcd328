package main

import (
	"errors"
	"fmt"
	"iter"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) size() int {
	if t == nil {
		return 0
	}
	return 1 + t.left.size() + t.right.size()
}

func ways(amount int, coins []int, from int) int {
	switch {
	case amount == 0:
		return 1
	case amount < 0 || from == len(coins):
		return 0
	}
	return ways(amount-coins[from], coins, from) + ways(amount, coins, from+1)
}

func recursion(n int) string {
	var nodes, change int
	for i := range n {
		nodes += grow(9).size()
		change += ways(60+i%20, []int{25, 10, 5, 2, 1}, 0)
	}
	return fmt.Sprint(nodes, change)
}

func numeric(n int) string {
	composite, primes := make([]bool, n+1), 0
	for i := 2; i <= n; i++ {
		if composite[i] {
			continue
		}
		primes++
		for multiple := i * 2; multiple <= n; multiple += i {
			composite[multiple] = true
		}
	}
	area := 0.0
	for i := range n {
		x := (float64(i) + 0.5) / float64(n)
		area += 4 / (1 + x*x)
	}
	steps := 0
	for start := 1; start <= n/50; start++ {
		for value := start; value != 1; steps++ {
			if value%2 == 0 {
				value /= 2
			} else {
				value = 3*value + 1
			}
		}
	}
	return fmt.Sprint(primes, int(area/float64(n)*1e6), steps)
}

type step func(int) int

func scaler(factor, offset int) step {
	return func(value int) int { return (value*factor + offset) % 10007 }
}

func compose(first, second step) step { return func(value int) int { return second(first(value)) } }

func naturals(yield func(int) bool) {
	value := 1
	for yield(value) {
		value++
	}
}

func mapped(values iter.Seq[int], change step) iter.Seq[int] {
	return func(yield func(int) bool) { values(func(value int) bool { return yield(change(value)) }) }
}

func filtered(values iter.Seq[int], keeps func(int) bool) iter.Seq[int] {
	return func(yield func(int) bool) { values(func(value int) bool { return !keeps(value) || yield(value) }) }
}

func closures(n int) string {
	pipeline := scaler(2, 1)
	for i := 2; i <= 4; i++ {
		pipeline = compose(pipeline, scaler(i+1, i))
	}
	var seen, total, taken int
	for value := range filtered(mapped(naturals, pipeline), func(value int) bool { seen++; return value%3 != 0 }) {
		total += value
		if taken++; taken == n {
			break
		}
	}
	return fmt.Sprint(total, seen)
}

type invalidError struct{ value int }

func (*invalidError) Error() string { return "invalid value" }

func validate(value int) (int, error) {
	if value%5 == 0 {
		return 0, &invalidError{value}
	}
	return value % 100, nil
}

func price(value int) (int, error) {
	first, err := validate(value)
	if err != nil {
		return 0, err
	}
	second, err := validate(value + 2)
	return first + second, err
}

// exceptions returns errors, as Go programs do.
func exceptions(n int) string {
	var total, refused, tried int
	for i := range n {
		amount, err := price(i)
		if invalid, ok := errors.AsType[*invalidError](err); ok {
			refused += invalid.value % 7
		} else {
			total += amount
		}
		tried++
	}
	return fmt.Sprint(total, refused, tried)
}
