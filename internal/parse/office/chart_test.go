package office

import (
	"fmt"
	"strings"
	"testing"

	"graphsync/internal/parse/prose"
)

func points(values ...string) string {
	var out strings.Builder
	for i, value := range values {
		if value != "" {
			fmt.Fprintf(&out, `<pt idx="%d"><v>%s</v></pt>`, i, value)
		}
	}
	return out.String()
}

func numberCache(format string, values ...string) string {
	return "<numRef><numCache><formatCode>" + format + "</formatCode>" + points(values...) + "</numCache></numRef>"
}

func chartSeries(name, labels, values string) string {
	return "<ser><tx>" + points(name) + "</tx><cat>" + labels + "</cat><val>" + values + "</val></ser>"
}

func chartPart(plot string) string {
	return "<chartSpace><chart><title><tx><rich><p><r><t>Sales</t></r></p></rich></tx></title><plotArea>" + plot + "</plotArea></chart></chartSpace>"
}

func TestChart(t *testing.T) {
	quarters := points("Q1", "Q2")
	for name, c := range map[string]struct{ part, want string }{
		"series with a gap": {
			chartPart(chartSeries("Oslo", quarters, numberCache("General", "4.4000000000000004", "2000000")) + chartSeries("2024", quarters, numberCache("", "", "3")) +
				"<valAx><title><tx>" + points("Euros") + "</tx></title></valAx>"),
			"Axes: Euros|Q1; Oslo: 4.4|Q2; Oslo: 2000000; 2024: 3"},
		"dates and shares": {
			chartPart(chartSeries("Share", numberCache(`[$-409]mmm\-yy;@`, "43904"), numberCache("0.0%", "0.07"))),
			"2020-03-14; Share: 7%"},
		"times and literal text": {
			chartPart(chartSeries("Wait", numberCache("[h]:mm", "1.5"), numberCache(`[Red]0 "days"\%`, "12"))),
			"36:00:00; Wait: 12"},
		"labels that look like numbers": {chartPart(chartSeries("", points("1.10"), points("2"))), "1.10; 2"},
		"grouped labels": {
			chartPart(chartSeries("Oslo", "<lvl>"+points("Q3", "Q4", "Q1")+"</lvl><lvl>"+points("2023", "", "2024")+"</lvl>", points("1", "2", "3"))),
			"2023 / Q3; Oslo: 1|2023 / Q4; Oslo: 2|2024 / Q1; Oslo: 3"},
		"bubbles with their own x": {
			chartPart(chartSeries("A", points("1"), points("2")) + "<ser><tx><v>B</v></tx><xVal>" + points("5") + "</xVal><yVal>" + points("6") + "</yVal><bubbleSize>" + points("7") + "</bubbleSize></ser>"),
			"1; A: 2|5; B: 6; B size: 7"},
		"waterfall": {
			strings.Replace(chartPart(`<series><tx><txData><v>Cash</v></txData></tx><dataId val="0"/></series>`), "<chart>",
				`<chartData><data id="0"><strDim><lvl><pt idx="0">Rent</pt></lvl></strDim><numDim><lvl formatCode="General"><pt idx="0">-20</pt></lvl></numDim></data></chartData><chart>`, 1),
			"Rent; Cash: -20"},
		"filtered series": {chartPart(tag("extLst", chartSeries("A", quarters, points("1")))), ""},
		"no saved data":   {chartPart("<ser><val><numRef><f>Sheet1!A1:A9</f></numRef></val></ser>"), ""},
		"too many points": {chartPart(chartSeries("A", "", strings.Repeat(points("1"), maxChartPoints))), ""},
	} {
		var out prose.Writer
		err := Chart(t.Context(), &out, []byte(c.part))
		if got, want := strings.ReplaceAll(out.Take(), "\n\n", "|"), strings.TrimSuffix("Chart: Sales|"+c.want, "|"); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
	if err := Chart(t.Context(), &prose.Writer{}, []byte("<chartSpace>")); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a chart that is cut off gave %v", err)
	}
}
