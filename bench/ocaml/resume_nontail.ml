type _ Effect.t += Operate : int -> unit Effect.t

let rec loop (i : int) (initial : int) : int =
  if i = 0 then initial
  else (
    Effect.perform (Operate i);
    loop (i - 1) initial)

let round (n : int) (value : int) : int =
  match loop n value with
  | result -> result
  | effect Operate x, k ->
      let y = Effect.Deep.continue k () in
      abs (x - (503 * y) + 37) mod 1009

let run (n : int) : int =
  let value = ref 0 in
  for _ = 1 to 1000 do
    value := round n !value
  done;
  !value

let () = print_int (run (int_of_string Sys.argv.(1)))
