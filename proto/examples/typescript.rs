//! Prints the SDK's `contract.ts`. `make generate` writes it into place.

fn main() {
    print!("{}", outrigger_proto::sdk::typescript());
}
