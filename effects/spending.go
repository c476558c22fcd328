package effects

import "math"

// A tree of runs keeps within its root's budget in two ways. What the host counts (calls, children, storage, tokens)
// is charged to a run and to each of its ancestors as it is spent. What a process counts by itself (fuel, memory,
// output) is divided in advance: a run that may have children keeps half, and lends from the other half. So a
// process's limits never depend on how its children fare, and it replays exactly.

// LentResources lists the limits that are divided in advance.
func LentResources() []Resource { return []Resource{Fuel, Memory, Output} }

// Spend charges the run and its ancestors for calls, children, storage or tokens. If any of them cannot afford the
// amount, none is charged and the error is an *Exhausted.
func (d *Decider) Spend(resource Resource, amount int64) error {
	d.tree.mutex.Lock()
	defer d.tree.mutex.Unlock()
	return d.spend(resource, amount)
}

func (d *Decider) spend(resource Resource, amount int64) error {
	for run := d; run != nil; run = run.parent {
		if limit := *run.policy.Budget.Limit(resource); amount < 0 || amount > limit-*run.spent.Limit(resource) {
			return &Exhausted{Resource: resource, Limit: limit}
		}
	}
	for run := d; run != nil; run = run.parent {
		*run.spent.Limit(resource) += amount
	}
	return nil
}

// Left is the most that Spend would accept.
func (d *Decider) Left(resource Resource) int64 {
	d.tree.mutex.Lock()
	defer d.tree.mutex.Unlock()
	return d.left(resource)
}

func (d *Decider) left(resource Resource) int64 {
	left := int64(math.MaxInt64)
	for run := d; run != nil; run = run.parent {
		left = min(left, *run.policy.Budget.Limit(resource)-*run.spent.Limit(resource))
	}
	return max(left, 0)
}

// Spent is what the run and its descendants have been charged, with the fuel, memory and output of descendants alone.
func (d *Decider) Spent() Budget {
	d.tree.mutex.Lock()
	defer d.tree.mutex.Unlock()
	return d.spent
}

// RestoreSpent raises each account to what Spent gave before the run was suspended. Memory has been given back since.
func (d *Decider) RestoreSpent(earlier Budget) {
	d.tree.mutex.Lock()
	defer d.tree.mutex.Unlock()
	earlier.Memory = 0
	for _, resource := range Resources() {
		spent := d.spent.Limit(resource)
		*spent = max(*spent, *earlier.Limit(resource))
	}
}

// Own is the budget of the run's own process.
func (p Policy) Own() Budget {
	own := p.Budget
	if own.Children > 0 {
		for _, resource := range LentResources() {
			*own.Limit(resource) -= *own.Limit(resource) / 2
		}
	}
	return own
}

// Lendable is the most that a child could be given now.
func (d *Decider) Lendable() Budget {
	d.tree.mutex.Lock()
	defer d.tree.mutex.Unlock()
	return d.lendable()
}

func (d *Decider) lendable() Budget {
	lendable, own := d.policy.Budget, d.policy.Own()
	for _, resource := range LentResources() {
		limit := lendable.Limit(resource)
		*limit = max(*limit-*own.Limit(resource)-*d.spent.Limit(resource), 0)
	}
	lendable.Children = max(d.left(Children)-1, 0)
	return lendable
}

// Child starts the accounts of a child run, whose policy is this run's narrowed by another. Its fuel, memory and
// output are held until Settle. The error is an *Exhausted.
func (d *Decider) Child(narrower Policy) (*Decider, error) {
	d.tree.mutex.Lock()
	defer d.tree.mutex.Unlock()
	policy := d.policy.Narrow(narrower)
	policy.Budget = policy.Budget.Min(d.lendable())
	policy.Results = narrower.Results // the child's result goes to its parent, not to the host
	if err := d.spend(Children, 1); err != nil {
		return nil, err
	}
	for _, resource := range []Resource{Fuel, Memory} {
		if *policy.Budget.Limit(resource) <= 0 {
			return nil, &Exhausted{Resource: resource, Limit: *d.policy.Budget.Limit(resource)}
		}
	}
	for _, resource := range LentResources() {
		*d.spent.Limit(resource) += *policy.Budget.Limit(resource)
	}
	return &Decider{policy: policy, parent: d, tree: d.tree}, nil
}

// Settle follows the end of a child's process, which used the given fuel and output. It gives the rest back to the
// parent, but for what the child's own children spent or still hold. It is called once.
func (d *Decider) Settle(used Budget) {
	d.tree.mutex.Lock()
	defer d.tree.mutex.Unlock()
	used.Memory = 0
	for _, resource := range LentResources() {
		unused := *d.policy.Budget.Limit(resource) - *d.spent.Limit(resource) - max(*used.Limit(resource), 0)
		*d.parent.spent.Limit(resource) -= max(unused, 0)
	}
}
