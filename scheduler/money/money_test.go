package money_test

import (
	"encoding/json"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler/money"
)

func TestAmountsAreExact(t *testing.T) {
	var amounts []money.USD
	if err := json.Unmarshal([]byte(`[0.1, "0.2", 3e-7]`), &amounts); err != nil {
		t.Fatal(err)
	}
	sum, _ := json.Marshal(amounts[0].Add(amounts[1]))
	for _, c := range [][2]string{
		{string(sum), "0.3"},
		{amounts[2].Dollars(), "$0.0000003"},
		{amounts[0].Dollars(), "$0.10"},
		{money.Cents(200).Share(3).String(), "0.666666"},
		{money.Cents(300).PerMillion(1234).String(), "0.003702"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestWhatIsNoAmountIsRefused(t *testing.T) {
	for _, text := range []string{"", "$5", "1,50", "NaN", "inf", "1e999999999", "1e-999999999"} {
		if amount, err := money.Parse(text); err == nil {
			t.Errorf("%q was read as %s", text, amount)
		}
	}
}
