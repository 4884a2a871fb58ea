void run_fibers();

int main() { run_fibers(); }
