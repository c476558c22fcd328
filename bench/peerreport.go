package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

func reportPeers(contenders []contender, results []measured) {
	computed := slices.DeleteFunc(slices.Clone(results), func(m measured) bool { return m.crosses })
	reportTargets(contenders, computed)
	reportTimes("Large", contenders, results, func(m measured) (int, timings) { return m.large, m.atLarge })
	reportTimes("Small", contenders, results, func(m measured) (int, timings) { return m.small, m.atSmall })
	reportCrossovers(contenders, results)
}

func reportTargets(contenders []contender, computed []measured) {
	var toGo, toNode, toInterpreter []float64
	for _, m := range computed {
		best := time.Duration(math.MaxInt64)
		for _, c := range contenders {
			if took, ran := m.atLarge[c.name]; ran && c.interpreted {
				best = min(best, took)
			}
		}
		toGo = append(toGo, ratio(m.atLarge[viaAPI], m.atLarge[plainGo]))
		toNode = append(toNode, ratio(m.atLarge[viaCLI], m.atLarge[nodeJS]))
		toInterpreter = append(toInterpreter, ratio(m.atLarge[viaAPI], best))
	}
	heading("Large workload", "effc ÷ Go", viaCLI+" ÷ Node", "effc ÷ the fastest interpreter")
	for i, m := range computed {
		row(m.name, times(toGo[i]), times(toNode[i]), fmt.Sprintf("%.3f×", toInterpreter[i]))
	}
	against := func(figure, most float64) string {
		return fmt.Sprintf("**%.3g×**; at most %g×: %s", figure, most, verdict(figure, most))
	}
	row("Geometric mean", against(geometricMean(toGo), 1.3), against(geometricMean(toNode), 0.5), against(geometricMean(toInterpreter), 0.1))
	row("Worst", times(slices.Max(toGo)), against(slices.Max(toNode), 1), fmt.Sprintf("%.3f×", slices.Max(toInterpreter)))
}

func reportTimes(title string, contenders []contender, results []measured, pick func(measured) (int, timings)) {
	titles := []string{title + ", in ms", "Size"}
	for _, c := range contenders {
		titles = append(titles, c.name)
	}
	heading(titles...)
	for _, m := range results {
		size, took := pick(m)
		cells := []string{m.name, humanize.Comma(int64(size))}
		for _, c := range contenders {
			cell := ""
			if d, ran := took[c.name]; ran {
				cell = inMilliseconds(d)
			}
			cells = append(cells, cell)
		}
		row(cells...)
	}
}

func inMilliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return fmt.Sprint(d.Round(time.Millisecond).Milliseconds())
}

// reportCrossovers draws a line through each contender's two times, and finds where effc's passes below.
func reportCrossovers(contenders []contender, results []measured) {
	peers := contenders[slices.IndexFunc(contenders, func(c contender) bool { return c.name == nodeJS }):]
	titles := []string{"Size from which a new script wins"}
	for _, c := range peers {
		titles = append(titles, c.name)
	}
	heading(titles...)
	for _, m := range results {
		ours := firstRun
		if m.crosses {
			ours, m.name = viaAPI, m.name+", already compiled"
		}
		cells := []string{m.name}
		for _, c := range peers {
			cells = append(cells, m.crossover(ours, c.name))
		}
		row(cells...)
	}
}

func (m measured) crossover(ours, theirs string) string {
	if _, ran := m.atSmall[theirs]; !ran {
		return ""
	}
	behind, later := (m.atSmall[ours] - m.atSmall[theirs]).Seconds(), (m.atLarge[ours] - m.atLarge[theirs]).Seconds()
	size := float64(m.small) + behind/(behind-later)*float64(m.large-m.small)
	rounded := func() string {
		unit := math.Pow(10, max(math.Floor(math.Log10(size))-1, 0))
		return humanize.Comma(int64(math.Round(size/unit) * unit))
	}
	switch {
	case behind <= 0 && later <= 0:
		return "any"
	case behind <= 0:
		return "below " + rounded()
	case later >= behind:
		return "never"
	}
	return rounded()
}
