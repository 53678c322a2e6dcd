/** Three parts of the time go to heavy and one to light, which do the same work. */
public class Split {
    static long heavy(long x) {
        for (int i = 0; i < 3000; i++) x = (x ^ x >>> 7) * 31 + i;
        return x;
    }

    static long light(long x) {
        for (int i = 0; i < 1000; i++) x = (x ^ x >>> 9) * 33 + i;
        return x;
    }

    static long both(long x) {
        return light(heavy(x));
    }

    static long shared(long x, int count) {
        for (int i = 0; i < count; i++) x = (x ^ x >>> 7) * 31 + i;
        return x;
    }

    static long often(long x) {
        return shared(x, 3000) + 1;
    }

    static long seldom(long x) {
        return shared(x, 1000) + 1;
    }

    public static void main(String[] arguments) {
        long x = 1;
        for (int i = 0; i < 40_000; i++) x = seldom(often(both(x)));
        System.out.println(x);
    }
}
