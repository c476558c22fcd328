module github.com/effc/effc/bench

go 1.26.0
