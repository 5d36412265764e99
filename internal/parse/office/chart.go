package office

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"graphsync/internal/parse/prose"
)

// maxChartPoints bounds the labels and values of one chart. A larger chart
// plots measurements, whose rows would outweigh the document around them.
const maxChartPoints = 10_000

// Chart writes the titles of a chart part, and the data saved in it as a table.
// A chart with more than 10,000 labels and values gives only its titles.
func Chart(ctx context.Context, out *prose.Writer, data []byte) error {
	a := &archive{ctx: ctx}
	var points pointCount
	root, err := a.decode("a chart", bytes.NewReader(data), points.takeExcess)
	if err != nil {
		return err
	}
	a.writeChart(out, root, points)
	return out.Err()
}

type pointCount int

func (c *pointCount) takeExcess(_ []*node, n *node) (bool, error) {
	if n.name == "pt" {
		*c++
	}
	// The looks of single points can be as many as the points, and the extensions hold the series that are filtered out.
	return n.name == "pt" && *c > maxChartPoints || n.name == "dPt" || n.name == "dLbl" || n.name == "extLst", nil
}

// series is a named list of values. The maps are keyed by a point's index.
type series struct {
	name           string
	labels, values map[int]string
}

// writeChart reports whether the chart's data was written.
func (a *archive) writeChart(out *prose.Writer, root *node, points pointCount) bool {
	plot := root.child("chart", "plotArea")
	var all []series
	if points <= maxChartPoints {
		all = a.readSeries(root)
	}
	if title := a.chartText(root.child("chart", "title", "tx")); title != "" {
		out.Paragraph("Chart: " + title)
	} else if len(all) > 0 {
		out.Paragraph("Chart:")
	}
	var axes []string
	for _, title := range plot.all("title") {
		if text := a.chartText(title.child("tx")); text != "" {
			axes = append(axes, text)
		}
	}
	if len(axes) > 0 {
		out.Paragraph("Axes: " + strings.Join(axes, "; "))
	}
	// Series that have the same labels share a table.
	for start, end := 0, 1; start < len(all); end++ {
		if end == len(all) || !maps.Equal(all[start].labels, all[end].labels) {
			writeSeries(out, all[start:end])
			start = end
		}
	}
	return len(all) > 0
}

func (a *archive) readSeries(root *node) []series {
	var all []series
	from1904 := root.child("date1904").on()
	add := func(name string, labels, values *node) {
		if s := (series{name, readPoints(labels, from1904), readPoints(values, from1904)}); len(s.values) > 0 {
			all = append(all, s)
		}
	}
	for _, s := range root.all("ser") {
		name, labels := a.chartText(s.child("tx")), cmp.Or(s.child("cat"), s.child("xVal"))
		add(name, labels, cmp.Or(s.child("val"), s.child("yVal")))
		add(strings.TrimSpace(name+" size"), labels, s.child("bubbleSize"))
	}
	// The kinds of chart that came with Office 2016, such as waterfalls, keep their data apart from their series.
	names := map[string]string{}
	for _, s := range root.all("series") {
		id := s.child("dataId").attribute("val")
		names[id] = a.chartText(s.child("tx"))
	}
	for _, data := range root.child("chartData").all("data") {
		add(names[data.attribute("id")], data.child("strDim"), data.child("numDim"))
	}
	return all
}

// readPoints joins the levels of grouped labels, as in "2024 / Q1".
func readPoints(source *node, from1904 bool) map[int]string {
	levels := source.all("lvl")
	if len(levels) == 0 {
		levels = []*node{source}
	}
	points := levelPoints(levels[0], from1904)
	const mostLevels = 8
	for _, level := range levels[1:min(len(levels), mostLevels)] {
		// A group's label is saved only at its first point.
		groups, group := levelPoints(level, from1904), ""
		for _, index := range slices.Sorted(maps.Keys(points)) {
			if group = cmp.Or(groups[index], group); group != "" {
				points[index] = group + " / " + points[index]
			}
		}
	}
	return points
}

func levelPoints(level *node, from1904 bool) map[int]string {
	format := level.attribute("formatCode")
	if codes := level.all("formatCode"); len(codes) > 0 {
		format = codes[0].content()
	}
	numeric := format != "" || len(level.all("numCache")) > 0
	points := map[int]string{}
	for _, pt := range level.all("pt") {
		text := shortLine(cmp.Or(pt.child("v"), pt).content())
		if number, err := strconv.ParseFloat(text, 64); err == nil && numeric {
			text = chartNumber(number, cmp.Or(pt.attribute("formatCode"), format), from1904)
		}
		if text != "" {
			points[pt.number("idx")] = text
		}
	}
	return points
}

// shortLine cuts short a name or a label, which may be repeated many times.
func shortLine(text string) string { return prose.Line(fmt.Sprintf("%.300s", text)) }

func writeSeries(out *prose.Writer, group []series) {
	var header prose.Row
	byIndex := map[int]prose.Row{}
	for index, label := range group[0].labels {
		byIndex[index] = prose.Row{{Span: 1, Text: label}}
	}
	for i, s := range group {
		if s.name != "" {
			header = append(header, prose.Cell{Column: i + 1, Span: 1, Text: s.name})
		}
		for index, value := range s.values {
			byIndex[index] = append(byIndex[index], prose.Cell{Column: i + 1, Span: 1, Text: value})
		}
	}
	var rows []prose.Row
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		rows = append(rows, byIndex[index])
	}
	out.Rows([]prose.Row{header}, rows)
}

// chartText reads a title or a name, which is typed in or copied from cells.
func (a *archive) chartText(tx *node) string {
	text := a.shapeText(&part{}, tx)
	if text == "" {
		var cells []string
		for _, v := range tx.all("v") {
			cells = append(cells, v.content())
		}
		text = strings.Join(cells, " ")
	}
	return prose.Line(text)
}
