void run(double*);
int main(int count, char**) {
  if (count > 9) run(nullptr);
}
