type _ Effect.t += Yield : int -> unit Effect.t
type tree = Leaf | Node of tree * int * tree
type step = Last | Step of int * (unit -> step)

let rec complete (height : int) : tree =
  if height = 0 then Leaf
  else
    let child = complete (height - 1) in
    Node (child, height, child)

let rec walk (tree : tree) : unit =
  match tree with
  | Leaf -> ()
  | Node (left, value, right) ->
      walk left;
      Effect.perform (Yield value);
      walk right

let generate (tree : tree) : step =
  match walk tree with
  | () -> Last
  | effect Yield value, k -> Step (value, fun () -> Effect.Deep.continue k ())

let rec total (sum : int) (step : step) : int =
  match step with Last -> sum | Step (value, next) -> total (sum + value) (next ())

let run (n : int) : int = total 0 (generate (complete n))

let () = print_int (run (int_of_string Sys.argv.(1)))
