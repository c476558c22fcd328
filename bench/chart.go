package main

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// chart has a row for each contender, with a dot for each large workload's time over plain Go's and a bar to their mean.
func chart(contenders []contender, results []measured) []byte {
	const left, top, perDecade, rowHeight = 130.0, 50.0, 190.0, 26.0
	x := func(slower float64) float64 { return left + perDecade*(math.Log10(min(max(slower, 0.3), 1000))+0.5) }
	bottom := top + rowHeight*float64(len(contenders))
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 880 %g" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="10" y="24" font-weight="bold">Time over plain Go's. A bar is the geometric mean, and a dot is one workload.</text>
`, bottom+30)
	for _, tick := range []float64{1, 10, 100, 1000} {
		fmt.Fprintf(&svg, `<path d="M%.1f %g V%g" stroke="#ccc"/><text x="%.1[1]f" y="%[4]g" text-anchor="middle">%g×</text>`+"\n",
			x(tick), top-5, bottom, bottom+18, tick)
	}
	means := map[string]float64{}
	dots := map[string][]float64{}
	for _, c := range contenders {
		for _, m := range results {
			if took, ran := m.atLarge[c.name]; ran && !m.crosses {
				dots[c.name] = append(dots[c.name], ratio(took, m.atLarge[plainGo]))
			}
		}
		means[c.name] = geometricMean(dots[c.name])
	}
	byMean := func(a, b contender) int { return cmp.Compare(means[a.name], means[b.name]) }
	for i, c := range slices.SortedFunc(slices.Values(contenders), byMean) {
		y, colour := top+rowHeight*float64(i), "#c9ced6"
		if strings.Contains(c.name, viaAPI) {
			colour = "#7cc4a0"
		}
		fmt.Fprintf(&svg, `<text x="%g" y="%g" text-anchor="end">%s</text><rect x="%.1f" y="%g" width="%.1f" height="18" fill="%s"/>`,
			left-6, y+14, html.EscapeString(strings.ReplaceAll(c.name, "`", "")), x(0), y, x(means[c.name])-x(0), colour)
		for _, slower := range dots[c.name] {
			fmt.Fprintf(&svg, `<circle cx="%.1f" cy="%g" r="2.5" fill="#333"/>`, x(slower), y+9)
		}
		fmt.Fprintf(&svg, `<text x="870" y="%g" text-anchor="end">%.3g×</text>`+"\n", y+14, means[c.name])
	}
	return append(svg.Bytes(), "</svg>\n"...)
}
