package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strconv"
)

type customer struct {
	id           int
	name, region string
}

type order struct {
	id, customer, cents int
	paid                bool
}

type line struct {
	name, region string
	cents        int
}

func records(n int) string {
	regions := []string{"north", "south", "east", "west", "centre"}
	customers := make([]customer, n/10)
	for i := range customers {
		customers[i] = customer{i, "customer-" + strconv.Itoa(i), regions[i%5]}
	}
	orders, seed := make([]order, n), 1
	for i := range orders {
		seed = seed * 48271 % 2147483647
		orders[i] = order{i, seed % len(customers), seed % 9973, seed%7 != 0}
	}
	byID := make(map[int]customer, len(customers))
	for _, c := range customers {
		byID[c.id] = c
	}
	groups := map[int][]order{}
	for _, o := range orders {
		if o.paid && o.cents > 500 {
			groups[o.customer] = append(groups[o.customer], o)
		}
	}
	lines := make([]line, 0, len(groups))
	for id, theirs := range groups {
		c, cents := byID[id], 0
		for _, o := range theirs {
			cents += o.cents
		}
		lines = append(lines, line{c.name, c.region, cents})
	}
	slices.SortFunc(lines, func(a, b line) int {
		if a.cents != b.cents {
			return b.cents - a.cents
		}
		return cmp.Compare(a.name, b.name)
	})
	northern := 0
	for _, l := range lines {
		if l.region == "north" {
			northern++
		}
	}
	return fmt.Sprintf("%d %d %s %d", len(lines), northern, lines[0].name, lines[0].cents)
}

func tables(n int) string {
	keys := make([]string, n/20)
	for i := range keys {
		keys[i] = "key" + strconv.Itoa(i)
	}
	counts, lastSeen := map[string]int{}, map[int]int{}
	seed, gaps := 1, 0
	for i := range n {
		seed = seed * 48271 % 2147483647
		counts[keys[seed%len(keys)]]++
		slot := seed % 50021
		if before, seen := lastSeen[slot]; seen {
			gaps += i - before
			delete(lastSeen, slot)
		} else {
			lastSeen[slot] = i
		}
	}
	most := 0
	for _, count := range counts {
		most = max(most, count)
	}
	return fmt.Sprint(len(counts), most, len(lastSeen), gaps)
}

type item struct {
	ID      int      `json:"id"`
	Title   string   `json:"title"`
	Price   float64  `json:"price"`
	Tags    []string `json:"tags"`
	Stocked bool     `json:"stocked"`
}

func encoding(n int) string {
	items := make([]item, n)
	for i := range items {
		items[i] = item{i, `item "` + strconv.Itoa(i) + `"`, float64(i%400) + 0.25, []string{"t" + strconv.Itoa(i%9), "all"}, i%3 == 0}
	}
	encoded := must(json.Marshal(items))
	var parsed []item
	if err := json.Unmarshal(encoded, &parsed); err != nil {
		log.Fatal(err)
	}
	stocked, quarters := slices.DeleteFunc(parsed, func(i item) bool { return !i.Stocked }), 0
	for _, i := range stocked {
		quarters += int(i.Price*4) + len(i.Tags)
	}
	return fmt.Sprintf("%d %d %d %s", len(encoded), len(stocked), quarters, stocked[len(stocked)-1].Title)
}
