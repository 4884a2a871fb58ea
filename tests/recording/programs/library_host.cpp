void run_library();

int main() { run_library(); }
