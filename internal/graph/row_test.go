package graph

import "testing"

func TestTheRowOfAFailedStatementReadsAsZero(t *testing.T) {
	var row Row
	if row.Int(0) != 0 || row.Text(1) != "" || row.Bool(2) || row.Map(3) != nil || row.Row(4).Texts(0) != nil {
		t.Error("the empty row has a value")
	}
}
