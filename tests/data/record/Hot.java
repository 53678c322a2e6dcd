public class Hot {
    static int step(int x, int i) {
        return (x * 31 + i) ^ (x >> 7);
    }

    static int spin(int n) {
        int x = 1;
        for (int i = 0; i < n; i++)
            x = step(x, i);
        return x;
    }

    static double scale(double x) {
        return x * 1.75;
    }

    public static void main(String[] arguments) {
        double sum = 0;
        for (int i = 0; i < 20000; i++)
            sum += scale(spin(20000));
        System.out.println(sum != 0 ? "done" : "zero");
    }
}
