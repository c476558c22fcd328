package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

func text(n int) string {
	words := []string{"alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta"}
	var built strings.Builder
	for i := range n {
		fmt.Fprintf(&built, "%d, %s %s ,%d\n", i, words[i%7], words[i%5], i*37%1000)
	}
	total := 0
	var names []string
	for line := range strings.SplitSeq(strings.TrimSpace(built.String()), "\n") {
		fields := strings.Split(line, ",")
		total += must(strconv.Atoi(fields[2]))
		if strings.Contains(fields[1], "eta") {
			names = append(names, strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(fields[1]), " ", "_")))
		}
	}
	return fmt.Sprintf("%d %d %d %s", built.Len(), total, len(strings.Join(names, ";")), names[len(names)-1])
}

func regexes(n int) string {
	request := regexp.MustCompile(`user=([a-z]+)(\d+) path=(\S+) status=(\d+)`)
	digits := regexp.MustCompile(`\d+`)
	names := []string{"ana", "bo", "cyrus"}
	var failures, ids, masked int
	for i := range n {
		line := fmt.Sprintf("at %d user=%s%d path=/v1/items/%d status=%d done", i, names[i%3], i%97, i%1009, 200+i%4*100)
		groups := request.FindStringSubmatch(line)
		if must(strconv.Atoi(groups[4])) >= 400 {
			failures++
		}
		ids += must(strconv.Atoi(groups[2]))
		masked += len(digits.ReplaceAllString(groups[3], "#"))
	}
	return fmt.Sprint(failures, ids, masked)
}
