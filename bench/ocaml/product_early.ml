type _ Effect.t += Done : int -> int Effect.t

exception Finished of int

let rec product (xs : int list) : int =
  match xs with
  | [] -> 0
  | 0 :: _ -> Effect.perform (Done 0)
  | head :: tail -> head * product tail

(* A dropped continuation would leak its fiber, so the clause unwinds it. *)
let attempt (xs : int list) : int =
  try
    match product xs with
    | result -> result
    | effect Done result, k -> Effect.Deep.discontinue k (Finished result)
  with Finished result -> result

let run (n : int) : int =
  let xs = List.init 1001 (fun i -> 1000 - i) in
  let sum = ref 0 in
  for _ = 1 to n do
    sum := !sum + attempt xs
  done;
  !sum

let () = print_int (run (int_of_string Sys.argv.(1)))
