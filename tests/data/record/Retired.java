import java.io.File;

/** Has methods compiled by C1 and by C2, and makes the JVM give all of that up. */
public class Retired {
    static int sum(int a, int b) {
        return a < 0 ? b : a + b;
    }

    int sumPart() {
        return 1;
    }

    /** C2 makes a leaf of this, which holds until a subclass is loaded. */
    int sumOfParts() {
        return sumPart() + 1;
    }

    static class Other extends Retired {
        int sumPart() {
            return 2;
        }
    }

    public static void main(String[] args) throws Exception {
        Retired retired = new Retired();
        for (int i = 0; i < 20000; i++) {
            sum(i, retired.sumOfParts());
            if (i % 1000 == 0) {
                Thread.sleep(5); // lets an agent hear of the code while it is intact
            }
        }
        sum(-1, 1);
        Class.forName("Retired$Other");
        if (args.length > 0) {
            new File("ready").createNewFile();
            Thread.sleep(60000);
        }
    }
}
