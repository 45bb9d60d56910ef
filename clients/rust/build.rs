//! Generates the gRPC stubs. protox compiles the schemas, so `protoc` is not needed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let schemas = protox::compile(["croupier/v1/play.proto"], ["proto"])?;
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .compile_fds(schemas)?;
    Ok(())
}
