module greeter {
    requires words;
}
