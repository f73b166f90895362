void exercise();
int main() { exercise(); }
