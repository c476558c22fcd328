type _ Effect.t += Prime : int -> bool Effect.t

let rec sum_primes (i : int) (limit : int) (sum : int) : int =
  if i >= limit then sum
  else if Effect.perform (Prime i) then
    match sum_primes (i + 1) limit (sum + i) with
    | result -> result
    | effect Prime candidate, k ->
        Effect.Deep.continue k (candidate mod i <> 0 && Effect.perform (Prime candidate))
  else sum_primes (i + 1) limit sum

let run (n : int) : int =
  match sum_primes 2 n 0 with
  | result -> result
  | effect Prime _, k -> Effect.Deep.continue k true

let () = print_int (run (int_of_string Sys.argv.(1)))
