package shop

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/bindgen"
	"github.com/effc/effc/effctest"
	"github.com/effc/effc/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Use()
	os.Exit(m.Run())
}

type corner struct{}

type basket = map[Size][]Item

func (corner) Open(ctx context.Context) (Basket, error) {
	return effc.NewHandle[BasketObject](ctx, basket{})
}

func (c corner) Add(ctx context.Context, args ShopAddArgs) error {
	items, err := c.Contents(ctx, ShopContentsArgs{args.Basket})
	if err != nil {
		return err
	}
	for range args.Count {
		items[args.Item.Size] = append(items[args.Item.Size], args.Item)
	}
	return nil
}

func (corner) Contents(ctx context.Context, args ShopContentsArgs) (basket, error) {
	object, err := args.Basket.Value(ctx)
	items, _ := object.(basket)
	return items, err
}

func (corner) Pay(_ context.Context, args ShopPayArgs) (*Payment, error) {
	if len(args.How) == 0 {
		return nil, nil
	}
	return &args.How[len(args.How)-1], nil
}

func (corner) GetLabel(_ context.Context, args ShopGetLabelArgs) (json.RawMessage, error) {
	return fmt.Appendf(nil, "[%q,%d,%s]", args.Initial, len(args.Picture), args.Extra), nil
}

func (corner) Setting(context.Context, ShopSettingArgs) (effc.Generic, error) {
	return effc.Generic("[9,17]"), nil
}

func (corner) Find(_ context.Context, args StockroomFindArgs) (*Item, error) {
	return &Item{ID: args.ID, Size: SizeExtraLarge}, nil
}

func TestItServesAScript(t *testing.T) {
	result := effctest.Run(t, "@import(\"shop\", \"stockroom\")\n"+
		"println(shop.`get-label`('é', \"abc\".toByteArray(), mapOf(\"a\" to 1)))"+`
val basket = shop.open()
shop.add(basket, stockroom.find(7)!!, count = 1)
println(shop.contents(basket))
println(listOf(shop.pay(listOf(Cash, Card("4", null))), shop.pay(listOf(Cash)), shop.pay(emptyList())))
println(shop.setting<List<Int>>("hours").sum())
`, effc.WithHandlers(NewShopHandler(corner{}), NewStockroomHandler(corner{})))
	const want = `["é",3,{"a":1}]
{EXTRA_LARGE=[Item(id=7, size=EXTRA_LARGE, tags=[], parts=[])]}
[Card(number=4, holder=null), Cash, null]
26
`
	if result.Output != want {
		t.Errorf("printed:\n%s", result.Output)
	}
}

func TestWhatIsLeftOutTakesItsDefault(t *testing.T) {
	var args ShopAddArgs
	err := json.Unmarshal([]byte(`{"item":{"id":1}}`), &args)
	if want := (Item{ID: 1, Size: SizeSmall, Tags: []string{"new"}, Parts: []Item{}}); err != nil || args.Count != 2 || !reflect.DeepEqual(args.Item, want) {
		t.Errorf("got %+v, %v", args, err)
	}
	if _, err := json.Marshal(Payment{Cash: &Cash{}, Card: &Card{}}); err == nil {
		t.Error("a payment was two things at once")
	}
}

func TestItIsUpToDate(t *testing.T) {
	source, _ := os.ReadFile("shop.effc")
	signatures, err := effc.ParseSignatures("shop.effc", source)
	if err != nil {
		t.Fatal(err)
	}
	want, err := bindgen.Generate("shop", signatures)
	if got, _ := os.ReadFile("shop.go"); err != nil || string(got) != string(want) {
		t.Errorf("run go generate (%v)", err)
	}
}
