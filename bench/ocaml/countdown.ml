type _ Effect.t += Get : int Effect.t | Set : int -> unit Effect.t

let rec countdown () : int =
  let i = Effect.perform Get in
  if i = 0 then i
  else (
    Effect.perform (Set (i - 1));
    countdown ())

let run (n : int) : int =
  let state = ref n in
  match countdown () with
  | result -> result
  | effect Get, k -> Effect.Deep.continue k !state
  | effect Set value, k ->
      state := value;
      Effect.Deep.continue k ()

let () = print_int (run (int_of_string Sys.argv.(1)))
